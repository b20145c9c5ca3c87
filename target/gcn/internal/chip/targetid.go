package chip

import (
	"fmt"
	"strings"
)

// A Setting says what code assumes of a mode in which the driver may put the processor.
type Setting uint8

// The settings, in the order of their codes in an ELF header.
const (
	Unsupported Setting = iota // the processor has no such mode
	Any                        // the code is right either way
	Off
	On
)

// MayBeOn reports whether code must be right with the mode on.
func (s Setting) MayBeOn() bool { return s == Any || s == On }

// settle returns the setting of a mode, and leaves its feature on if the mode may be.
func (c *Chip) settle(mode string) Setting {
	setting := Any
	switch on, given := c.features[mode]; {
	case !c.Has(mode + "-support"):
		setting = Unsupported
	case on:
		setting = On
	case given:
		setting = Off
	}
	c.features[mode] = setting.MayBeOn()
	return setting
}

// applyTargetID turns the settings of a target id, such as "sramecc+:xnack-", into features.
func (c *Chip) applyTargetID(settings string) error {
	var features []string
	for setting := range strings.SplitSeq(settings, ":") {
		mode := strings.TrimRight(setting, "+-")
		switch {
		case mode != "xnack" && mode != "sramecc" || len(setting) != len(mode)+1:
			return fmt.Errorf("%q in a target id must be xnack or sramecc, and then + or -", setting)
		case !c.Has(mode + "-support"):
			return fmt.Errorf("%s has no %s setting", c.CPU, mode)
		case strings.Count(settings, mode) > 1:
			return fmt.Errorf("the target id gives %s twice", mode)
		}
		features = append(features, setting[len(mode):]+mode)
	}
	c.Features = strings.TrimSuffix(strings.Join(append(features, c.Features), ","), ",")
	return nil
}

// TargetID returns the name by which the runtime matches code with hardware, such as
// "amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-".
func (c *Chip) TargetID() string {
	const tripleParts = 4 // architecture, vendor, operating system and environment
	var parts [tripleParts]string
	copy(parts[:], strings.Split(c.Triple, "-"))
	return strings.Join(parts[:], "-") + "-" + c.Name + c.SRAMECC.suffix("sramecc") + c.XNACK.suffix("xnack")
}

func (s Setting) suffix(mode string) string {
	switch s {
	case On:
		return ":" + mode + "+"
	case Off:
		return ":" + mode + "-"
	}
	return ""
}

// IsGeneric reports whether the target is a family of processors, such as gfx11-generic.
func (c *Chip) IsGeneric() bool { return strings.HasSuffix(c.Name, "-generic") }

// RunsOnGFX950 reports whether the target is gfx950, or the family that it belongs to.
func (c *Chip) RunsOnGFX950() bool {
	return c.Has("gfx950-insts") || c.Has("gfx940-insts") && c.IsGeneric()
}

// ELFFlags returns e_flags for a code object of version 6.
func (c *Chip) ELFFlags() uint32 {
	const (
		xnackShift, srameccShift, genericShift = 8, 10, 24
		genericVersion                         = 1
	)
	flags := uint32(c.machine) | uint32(c.XNACK)<<xnackShift | uint32(c.SRAMECC)<<srameccShift
	if c.IsGeneric() {
		flags |= genericVersion << genericShift
	}
	return flags
}
