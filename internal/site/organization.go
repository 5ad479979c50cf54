package site

// organization shows its standings to those inside it. To others it looks like one that does not exist.
func (v *visit) organization() error {
	data, err := v.run("organization", object{
		"slug": v.r.PathValue("slug"), "category": optional(v.param("category")), "after": optional(v.param("after")),
	})
	if err != nil {
		return err
	}
	if !data.Get("organization.standings").IsObject() {
		return notFound("You are in no organization of this name.")
	}
	return v.showForm("organization", decode(data))
}
