// Package accept reads what a client asks for in its headers.
package accept

import "strings"

// Lists reports whether a header such as Accept names a choice, and not with a weight of zero.
func Lists(lines []string, choice string) bool {
	for _, line := range lines {
		for item := range strings.SplitSeq(line, ",") {
			name, parameters, _ := strings.Cut(item, ";")
			if strings.EqualFold(strings.TrimSpace(name), choice) {
				_, weight, weighted := strings.Cut(parameters, "q=")
				return !weighted || strings.Trim(weight, "0. ") != ""
			}
		}
	}
	return false
}
