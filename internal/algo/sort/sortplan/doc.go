// Package sortplan is the dispatcher that the sorts of strings and records
// share. Each of them describes a call as a [Job], and declares a [Problem].
//
// Their parameters are the fields of [call.SortPlan]. Their attributes are:
//
//	size, processors          the length, and the workers allotted
//	sortedness                how many sampled neighbours are in order
//	duplication               the share of a sample that repeats a value
//	turns                     how often the input changes direction
//	length, shared_prefix     of strings: sampled means, in bytes
//	element_bytes, key_bytes  the size of an element or a pair's value, and of a pair's key
//	stable, indices           whether the call is SortStableFunc; whether it is ArgSort
//	number_keys, string_keys  how many keys there are, with a []byte as a string
//	k, ranks, runs            how many elements or ranks are wanted, or runs are merged
//	share                     that number divided by the length
//	numbers                   whether the elements are plain numbers
//	concurrent                false where only the calling goroutine may run the user's functions
//
// These calls do not ask a predictor: strings or records that are in order or reversed
// at all but five places (for a stable sort, reversed input must descend strictly
// throughout); pairs in order but for the last three, or strictly reversed; most
// selections, partial sorts of numbers and merges of up to 4,096 elements, and
// searches for up to 32 indices among 1,024.
package sortplan
