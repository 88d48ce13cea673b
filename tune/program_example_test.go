package tune_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/attune/attune/tune"
)

func ExampleProgram() {
	ctx := context.Background()
	if _, err := tune.Program(ctx, nil, "compress.toml", tune.Options{Budget: time.Minute}); err != nil {
		log.Fatal(err)
	}
	predictor, err := tune.OpenPredictor(ctx, nil, tune.PredictOptions{Problem: "Compress"})
	if err != nil {
		log.Fatal(err)
	}
	defer predictor.Close()
	chosen, err := predictor.Predict(ctx, map[string]string{"input": "notes.txt"})
	fmt.Println(chosen.Enum("codec"), err)
}
