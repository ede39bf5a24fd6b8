// Package impl is the catalogue of the algorithms that come with roamcheck.
package impl

import (
	"slices"

	"github.com/roamcheck/roamcheck/impl/cellular"
	"github.com/roamcheck/roamcheck/impl/classic"
	"github.com/roamcheck/roamcheck/impl/messaging"
	"github.com/roamcheck/roamcheck/impl/tracking"
	"github.com/roamcheck/roamcheck/spec"
)

// Catalogue lists every model.
func Catalogue() []spec.Model {
	return slices.Concat(
		cellular.Models(),
		tracking.Models(),
		messaging.Models(),
		classic.Models(),
	)
}
