// Package crosscheck compares roamcheck with SPIN on the models in spec/promela. Run make crosscheck.
package crosscheck
