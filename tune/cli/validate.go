package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/attune/attune/internal/output/phrase"
	"github.com/attune/attune/internal/output/summary"
	"github.com/attune/attune/tune"
	"github.com/attune/attune/tune/internal/usage"
)

func (a *app) validateCommand() *cobra.Command {
	var least *float64
	flags := func(c *cobra.Command) {
		f := c.Flags()
		f.StringVar(&a.options.InputsFrom, "inputs-from", "", "use the validation inputs of another database `file`")
		f.BoolVar(&a.options.FreeAttributes, "free-attributes", false, "leave out what an imported problem's attributes cost")
		f.Func("min-share", "fail if a problem gets less than this `share` of the oracle, such as 0.95", func(text string) error {
			share, err := strconv.ParseFloat(text, 64)
			least = &share
			if err != nil || !(share >= 0 && share <= 1) {
				return errors.New("want a share from 0 to 1, such as 0.95")
			}
			return nil
		})
	}
	validate := func(ctx context.Context, _ []string) error {
		result, err := a.perform(ctx, tune.Validate, summary.Validate)
		if err != nil || least == nil {
			return err
		}
		return shortfall(result, *least)
	}
	return a.command("validate", "Score the predictors on inputs they never saw",
		"attune validate --budget 2m\nattune validate --problems PROBLEM --min-share 0.95",
		validate, a.problemFlags, a.limitFlags(usage.ValidationBudget), a.dataFlag, flags, a.learnFlags, a.shippedFlag, a.rankFlags)
}

// shortfall names the problems below a share. One without a figure is among them.
func shortfall(r *tune.Result, least float64) error {
	var short []string
	for _, p := range r.Problems {
		if v := p.Validation; v == nil {
			short = append(short, phrase.Printable(p.Name)+" could not be validated")
		} else if v.Share < least {
			short = append(short, fmt.Sprintf("%s gets %.4f ± %.4f", phrase.Printable(p.Name), v.Share, v.CI95))
		}
	}
	if len(short) == 0 {
		return nil
	}
	return fmt.Errorf("below the least share of the oracle, %v: %s", least, strings.Join(short, "; "))
}
