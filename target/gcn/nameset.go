package gcn

import "hash/maphash"

// nameSet holds distinct names in the order in which they came. A module can have millions, and a
// map would take several times their own size. The zero nameSet is empty.
type nameSet struct {
	text  []byte
	ends  []uint32 // of each name in text
	slots []uint32 // open addressing: one more than a name's index, or 0; at most 3/4 full
}

// maxNameBytes is the size past which a set must not be added to, so that its offsets fit.
const maxNameBytes = 1 << 30

var nameSeed = maphash.MakeSeed()

func (s *nameSet) at(index int) []byte {
	var start uint32
	if index > 0 {
		start = s.ends[index-1]
	}
	return s.text[start:s.ends[index]]
}

// slot returns the slot that has name, or else the empty one where it belongs.
func (s *nameSet) slot(name []byte) *uint32 {
	for hash := maphash.Bytes(nameSeed, name); ; hash++ {
		if slot := &s.slots[hash&uint64(len(s.slots)-1)]; *slot == 0 || string(s.at(int(*slot-1))) == string(name) {
			return slot
		}
	}
}

func (s *nameSet) has(name string) bool { return len(s.ends) > 0 && *s.slot([]byte(name)) != 0 }

// add adds a name, and reports whether it is new.
func (s *nameSet) add(name string) bool {
	if 4*len(s.ends) >= 3*len(s.slots) {
		s.slots = make([]uint32, max(16, 2*len(s.slots)))
		for i := range s.ends {
			*s.slot(s.at(i)) = uint32(i + 1)
		}
	}
	slot := s.slot([]byte(name))
	if *slot != 0 {
		return false
	}
	s.text = append(s.text, name...)
	s.ends = append(s.ends, uint32(len(s.text)))
	*slot = uint32(len(s.ends))
	return true
}
