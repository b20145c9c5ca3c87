package tablegen

import "slices"

// A large target has a hundred thousand defs of a hundred fields each, and most of those are as in the def
// before. So a finished def keeps its values in pieces, which it shares with earlier defs where it can.

const pieceLength = 8

type piece [pieceLength]Value

// value returns the value of field i.
func (r *Record) value(i int) Value {
	if r.pieces != nil {
		return r.pieces[i/pieceLength][i%pieceLength]
	}
	return r.values[i]
}

// share moves the values of a finished def into pieces.
func (ev *evaluator) share(def *Record) {
	if len(def.values) < 2*pieceLength {
		return
	}
	earlier := def.layout.lastPieces
	def.pieces = make([]*piece, (len(def.values)+pieceLength-1)/pieceLength)
	for i := range def.pieces {
		values := def.values[i*pieceLength : min((i+1)*pieceLength, len(def.values))]
		if earlier != nil && slices.Equal(earlier[i][:len(values)], values) {
			def.pieces[i] = earlier[i]
		} else {
			def.pieces[i] = new(piece)
			copy(def.pieces[i][:], values)
		}
	}
	def.layout.lastPieces = def.pieces
	ev.spare, def.values = append(ev.spare, def.values), nil
}

// cloneValues copies the values of a class or a prototype, if it can into the room that a def has left.
func (ev *evaluator) cloneValues(values []Value) []Value {
	var room []Value
	if last := len(ev.spare) - 1; last >= 0 && len(values) >= 2*pieceLength {
		room, ev.spare = ev.spare[last][:0], ev.spare[:last]
	}
	return append(room, values...)
}
