// Package ent is the database client that ent generates from ./schema.
package ent

//go:generate go tool ent generate --feature sql/lock,sql/modifier,sql/upsert,sql/execquery ./schema
