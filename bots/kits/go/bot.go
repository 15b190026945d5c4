// A tdarena bot. Edit choose; the rest speaks the protocol.
// Standard output is for replies. To debug, use log.Println: that goes to the bot's log.
package main

import (
	"encoding/json"
	"io"
	"log"
	"math/rand"
	"os"
)

// choose returns one of the strings in legal.
//
//   - view: what you can see; each game's page describes it. Read it into a struct of your own,
//     with json.Unmarshal(view, &mine)
//   - dice: use no others, and a match can be played again exactly
//   - start: the message that began the match, with Game, Rules, Players, your Seat and
//     your Params for this match: start.Number("risk", 0.5)
//   - act: the whole request, with the Events since your last move and the Ms you may take
func choose(view json.RawMessage, legal []string, dice *rand.Rand, start, act Message) string {
	var moves []string
	for _, move := range legal {
		if move != "resign" {
			moves = append(moves, move)
		}
	}
	if len(moves) == 0 {
		return legal[0]
	}
	return moves[dice.Intn(len(moves))]
}

// Message is a line from the arena. Each type of message fills only some of the fields.
type Message struct {
	Type string
	ID   *int64

	// Of "start":
	Game    string
	Rules   map[string]any
	Players int
	Seat    int
	Teams   [][]int
	Seed    int64
	Params  map[string]any

	// Of "act":
	View   json.RawMessage
	Events []json.RawMessage
	Legal  []string
	Ms     int
	BankMs int `json:"bank_ms"`
}

// Number returns the param of that name, or fallback if it is missing or is not a number.
func (message Message) Number(name string, fallback float64) float64 {
	if value, ok := message.Params[name].(float64); ok {
		return value
	}
	return fallback
}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var start Message
	dice := rand.New(rand.NewSource(0))
	for {
		var message Message
		err := input.Decode(&message)
		if err == io.EOF {
			return
		}
		// A message of a type that we do not know may use a field's name for something else.
		if _, isMistyped := err.(*json.UnmarshalTypeError); err != nil && !isMistyped {
			log.Fatal(err)
		}
		if message.Type == "start" {
			start, dice = message, rand.New(rand.NewSource(message.Seed))
		}
		// The one rule: a message that has an id gets one line back with the same id.
		if message.ID != nil {
			reply := map[string]any{"id": *message.ID}
			if message.Type == "hello" {
				// Params then come with each "start", and may differ from match to match.
				reply["live_params"] = true
			} else if message.Type == "act" {
				reply["move"] = choose(message.View, message.Legal, dice, start, message)
				// To send an evaluation, use the next line with a number of yours: 0 is level.
				// reply["eval"] = 25
			}
			if err := output.Encode(reply); err != nil {
				log.Fatal(err)
			}
		}
	}
}
