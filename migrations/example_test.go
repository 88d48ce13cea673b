package migrations_test

import (
	"fmt"
	"log"

	"github.com/attune/attune/migrations"
)

func Example() {
	files, err := migrations.FS.ReadDir(".")
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files {
		fmt.Println(f.Name())
	}
	// Output:
	// 00002_schema.sql
}
