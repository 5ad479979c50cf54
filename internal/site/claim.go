package site

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// claim is a value with its provenance. Only the templates in pages/shared/claim.html and charts.html may look inside.
type claim struct {
	Text     string
	Number   float64
	Link     string
	Verified bool
	AsOf     string
}

// String keeps a template that prints a claim by itself from showing the value.
func (claim) String() string { return "[a claim without its label]" }

// decode turns a reply's data into what templates draw: objects, lists, scalars and claims.
func decode(data gjson.Result) object {
	d := decoder{}
	fields, _ := d.value(data).(object)
	// All of a page's costs have as many decimals as the least needs to show.
	digits := 2
	for _, cost := range d.costs {
		for digits < 4 && cost.Number > 0 && cost.Number < math.Pow10(-digits) {
			digits++
		}
	}
	for _, cost := range d.costs {
		cost.Text = fmt.Sprintf("$%.*f", digits, cost.Number)
	}
	// A decimal would feign precision, so a whole average is padded to line up with those that have one.
	if slices.ContainsFunc(d.averages, func(c *claim) bool { return strings.Contains(c.Text, ".") }) {
		for _, average := range d.averages {
			if !strings.Contains(average.Text, ".") {
				average.Text += "\u2008\u2007"
			}
		}
	}
	return fields
}

type decoder struct{ costs, averages []*claim }

func (d *decoder) value(json gjson.Result) any {
	switch {
	case json.IsArray():
		var items []any
		for _, item := range json.ForEach {
			items = append(items, d.value(item))
		}
		return items
	case json.IsObject():
		fields := object{}
		for name, field := range json.ForEach {
			fields[name.Str] = d.value(field)
		}
		if fields["provenance"] != nil {
			return d.claim(fields)
		}
		return fields
	}
	if whole, err := strconv.Atoi(json.Raw); err == nil {
		return whole
	}
	return json.Value()
}

// claim formats a value by the name that its fragment in pages/claims.graphql gives it.
func (d *decoder) claim(fields object) any {
	c := &claim{Verified: fields["provenance"] == "PLATFORM_VERIFIED"}
	c.Text, _ = fields["text"].(string)
	c.AsOf, _ = fields["asOf"].(string)
	c.Number, _ = strconv.ParseFloat(c.Text, 64) // 0 unless it is a number
	switch {
	case fields["score"] != nil:
		c.Text = strings.Replace(fmt.Sprintf("%.1f", c.Number), "-", "−", 1)
	case fields["amount"] != nil:
		c.Text = strconv.FormatFloat(math.Round(c.Number*100)/100, 'f', -1, 64)
	case fields["average"] != nil:
		d.averages = append(d.averages, c)
	case fields["cost"] != nil:
		d.costs = append(d.costs, c)
	case fields["link"] != nil:
		c.Link = webAddress(c.Text)
	case fields["evidence"] != nil:
		c.Link, c.Text = webAddress(c.Text), "View"
	case fields["items"] != nil:
		var items []claim
		for _, item := range fields["items"].([]any) {
			text := item.(string)
			items = append(items, claim{Text: text, Link: webAddress(text), Verified: c.Verified, AsOf: c.AsOf})
		}
		return items
	}
	return c
}

// webAddress returns a text that a page may link to, and is empty for any other.
func webAddress(text string) string {
	if link, err := url.Parse(text); err != nil || link.Scheme != "https" && link.Scheme != "http" {
		return ""
	}
	return text
}
