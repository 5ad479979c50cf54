package site

// methods takes its constants from the API, so that they are those of the running models.
func (v *visit) methods() error {
	data, err := v.run("methods", object{})
	if err != nil {
		return err
	}
	return v.show("methods", data, nil)
}
