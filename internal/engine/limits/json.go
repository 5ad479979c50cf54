package limits

// CheckJSON bounds what decoding a text would allocate. It leaves the syntax to the decoder.
func CheckJSON(text []byte) error {
	depth, values := 0, 1
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			values++
			if depth++; depth > MaxJSONDepth {
				return Exceeded("the JSON", MaxJSONDepth, "levels of depth")
			}
		case '}', ']':
			depth--
		case ',':
			values++
		}
		if values > MaxJSONValues {
			return Exceeded("the JSON", MaxJSONValues, "values")
		}
	}
	return nil
}
