package mir

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// header is the fields of a function's YAML document that this package keeps.
type header struct {
	Name      *string
	NoVRegs   *bool `yaml:"noVRegs"`
	Registers []struct {
		ID    uint32
		Class string
	}
	LiveIns []struct {
		Reg     string
		Virtual string `yaml:"virtual-reg"`
	}
	Stack      []stackEntry
	FixedStack []stackEntry `yaml:"fixedStack"`
	FrameInfo  struct {
		StackSize uint32 `yaml:"stackSize"`
	} `yaml:"frameInfo"`
	FunctionInfo functionInfo `yaml:"machineFunctionInfo"`
}

type functionInfo struct {
	IsEntry      bool                `yaml:"isEntryFunction"`
	KernargBytes uint32              `yaml:"explicitKernArgSize"`
	LDSBytes     uint32              `yaml:"ldsSize"`
	Resource     string              `yaml:"scratchRSrcReg"`
	StackPointer string              `yaml:"stackPtrOffsetReg"`
	Arguments    map[string]Argument `yaml:"argumentInfo"`
	Mode         map[string]bool
}

// sharedFields is some of a function's fields, and their text.
type sharedFields struct {
	text string
	header
}

// recentFields spares most functions the reading of YAML, as a file has few variants of those fields.
var (
	recentFields [256]atomic.Pointer[sharedFields]
	fieldsSeed   = maphash.MakeSeed()
)

const longestShared = 1 << 12 // bytes

// readShared reads some fields, or finds that it has. The result must not be changed.
func readShared(text string) (*header, error) {
	slot := &recentFields[maphash.String(fieldsSeed, text)%uint64(len(recentFields))]
	if known := slot.Load(); known != nil && known.text == text {
		return &known.header, nil
	}
	fields := &sharedFields{text: strings.Clone(text)}
	err := yaml.Unmarshal([]byte(text), &fields.header)
	if err == nil && len(text) <= longestShared {
		slot.Store(fields)
	}
	return &fields.header, err
}

type stackEntry struct {
	ID                      uint16
	Type                    string
	StackID                 string `yaml:"stack-id"`
	Size, Alignment, Offset int64
}

// readHeader reads a document's lines around its body.
func (p *parser) readHeader(document, body lineRange) (*header, error) {
	if h, ok := p.readUsualHeader(document, body); ok {
		return h, nil
	}
	return p.readFields(document, body)
}

// readUsualHeader reads, piece by piece, a header that starts with a plain name and ends with the function's info.
func (p *parser) readUsualHeader(document, body lineRange) (h *header, ok bool) {
	info := p.findField(document, "machineFunctionInfo:")
	if info.first == info.end || info.end != body.first || body.end != document.end {
		return nil, false
	}
	name, isPlain := plainName(p.lines[document.first])
	if !isPlain || !startsField(p.lines[document.first+1]) {
		return nil, false
	}
	front, frontErr := readShared(strings.Join(p.lines[document.first+1:info.first], "\n"))
	back, backErr := readShared(strings.Join(p.lines[info.first:info.end], "\n"))
	joined := *front
	joined.Name, joined.FunctionInfo = &name, back.FunctionInfo
	return &joined, frontErr == nil && backErr == nil && front.Name == nil
}

// plainName reads a line that has only a name, in quotes and with nothing to escape.
func plainName(line string) (name string, ok bool) {
	name, isField := strings.CutPrefix(line, `name: "`)
	name, isClosed := strings.CutSuffix(name, `"`)
	isSpecial := func(c rune) bool { return c < ' ' || c > '~' || c == '"' || c == '\\' }
	return name, isField && isClosed && !strings.ContainsFunc(name, isSpecial)
}

// readFields reads a document but for its body. Blank lines stand for that, so that a message has the
// right place.
func (p *parser) readFields(document, body lineRange) (*header, error) {
	var text []byte
	for at := document.first; at < document.end; at++ {
		if at < body.first || at >= body.end {
			text = append(text, p.lines[at]...)
		}
		text = append(text, '\n')
	}
	text = append(bytes.TrimRight(text, "\n"), '\n')
	h := new(header)
	err := yaml.Unmarshal(text, h)
	if err == nil {
		return h, nil
	}
	at, cause := document.first, strings.TrimPrefix(err.Error(), "yaml: ")
	if place := regexp.MustCompile(`line (\d+): (.*)`).FindStringSubmatch(cause); place != nil {
		line, _ := strconv.Atoi(place[1])
		at, cause = min(document.first+line, document.end)-1, place[2]
	}
	return nil, p.errorAt(max(at, 0), "the function's fields are not valid: %s", cause)
}

// ParseInfo reads the YAML fields that a captured function carries.
func ParseInfo(fields string) (Info, error) {
	h, err := readShared(fields)
	return h.info(), err
}

func (h *header) info() Info {
	given := &h.FunctionInfo
	info := Info{
		IsEntry:      given.IsEntry,
		KernargBytes: given.KernargBytes,
		LDSBytes:     given.LDSBytes,
		FrameBytes:   h.FrameInfo.StackSize,
		Resource:     strings.TrimPrefix(given.Resource, "$"),
		StackPointer: strings.TrimPrefix(given.StackPointer, "$"),
		Arguments:    maps.Clone(given.Arguments),
	}
	for bit, key := range spelling.ModeKeys {
		if isOn, isGiven := given.Mode[key]; isGiven && !isOn {
			info.Mode |= 1 << bit
		}
	}
	for name, argument := range info.Arguments {
		info.Arguments[name] = Argument{strings.TrimPrefix(argument.Register, "$"), argument.Mask}
	}
	return info
}

func (b *bodyReader) applyHeader(h *header) error {
	f := b.f
	f.Name, f.Info = *h.Name, h.info()
	for _, r := range h.Registers {
		f.Regs[b.virtual(r.ID)].Class = b.class(r.Class)
	}
	for _, in := range h.LiveIns {
		physical, err := b.physical(strings.TrimPrefix(in.Reg, "$"))
		if err != nil {
			return fmt.Errorf("among the live-ins, %w", err)
		}
		liveIn := machine.LiveIn{Physical: physical}
		if number, _, err := leadingNumber(strings.TrimPrefix(in.Virtual, "%")); err == nil {
			liveIn.Virtual = b.virtual(number)
		}
		f.LiveIns = append(f.LiveIns, liveIn)
	}
	for _, entry := range h.FixedStack {
		b.fixedObjects = max(b.fixedObjects, int32(entry.ID)+1)
	}
	b.addStack(h.FixedStack, -b.fixedObjects)
	b.addStack(h.Stack, 0)
	return nil
}

// addStack adds the objects that are in memory. first is the frame index of the one with the id 0.
func (b *bodyReader) addStack(entries []stackEntry, first int32) {
	for _, e := range entries {
		object := dag.StackObject{Index: first + int32(e.ID), Size: e.Size, Align: e.Alignment, Offset: e.Offset}
		if e.Type == "variable-sized" {
			object.Size = dag.VariableSize
		}
		if e.StackID != "sgpr-spill" {
			b.f.Stack = append(b.f.Stack, object)
		}
	}
}
