// Command bench takes the measurements in docs/performance.md. Start it with bench/run.
// It drives the command line and the API, so it can measure any build of Repute.
package main

import (
	"log"
	"time"

	"github.com/alecthomas/kong"
)

type bench struct {
	Section string `arg:"" enum:"compare,reads,pages,writes,growth,abuse" help:"What to measure: ${enum}."`

	Repute   []string      `required:"" type:"existingfile" help:"The full path of a binary. Several run by turns."`
	Agents   int           `default:"100000" help:"The size of the site, from 4000."`
	Rounds   int           `default:"5" help:"The number of rounds."`
	Round    time.Duration `default:"6s" help:"The length of a round, in whole seconds."`
	Port     int           `default:"8100" help:"Servers take the first free loopback ports from this one."`
	Postgres string        `required:"" help:"The URL of a PostgreSQL server to create databases in."`
	Scratch  string        `required:"" help:"A folder for temporary files."`
}

func main() {
	b := &bench{}
	kong.Parse(b)
	if b.Agents < minAgents || b.Rounds < 1 || b.Round < time.Second {
		log.Fatalf("a measurement needs %d agents and a round of a second", minAgents)
	}
	switch b.Section {
	case "compare":
		b.measureReads(postGraphiles)
	case "reads":
		b.measureReads(nil)
	case "pages":
		b.measurePages()
	case "writes":
		b.measureWrites()
	case "growth":
		b.measureGrowth()
	case "abuse":
		b.measureAbuse()
	}
}

// check ends the run at any failure, since its figures would be wrong. The servers end with it.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
