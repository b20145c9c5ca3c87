package mir

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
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

// readInfo is a functionInfo and its text.
type readInfo struct {
	text string
	functionInfo
}

// recentInfos spares most functions the reading of their longest field, of which a file has few variants.
var (
	recentInfos [128]atomic.Pointer[readInfo]
	infoSeed    = maphash.MakeSeed()
)

type stackEntry struct {
	ID                      uint16
	Type                    string
	StackID                 string `yaml:"stack-id"`
	Size, Alignment, Offset int64
}

// readHeader reads a document's lines around its body.
func (p *parser) readHeader(document, body lineRange) (*header, error) {
	info := p.findField(document, "machineFunctionInfo:")
	text := strings.Join(p.lines[info.first:info.end], "\n")
	slot := &recentInfos[maphash.String(infoSeed, text)%uint64(len(recentInfos))]
	if known := slot.Load(); known != nil && known.text == text {
		if h, err := p.readFields(document, body, info); err == nil {
			h.FunctionInfo = known.functionInfo
			return h, nil
		}
	}
	h, err := p.readFields(document, body)
	if err == nil {
		slot.Store(&readInfo{strings.Clone(text), h.FunctionInfo})
	}
	return h, err
}

// readFields reads a document but for some of its lines. Blank ones stand for those, so that a message has
// the right place.
func (p *parser) readFields(document lineRange, skipped ...lineRange) (*header, error) {
	var text []byte
	for at := document.first; at < document.end; at++ {
		if !slices.ContainsFunc(skipped, func(r lineRange) bool { return r.first <= at && at < r.end }) {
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
	h := new(header)
	err := yaml.Unmarshal([]byte(fields), h)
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
