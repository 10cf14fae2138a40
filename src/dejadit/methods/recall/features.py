"""What the gate is told about a candidate token. `describing.py` works the values out."""

import numpy as np

ORDERS = 5  # The longest run of agreeing tokens that is told apart.
TOKEN_KINDS = "is_digit is_end starts_word is_letter is_capital is_unknown"
TOKEN_KIND = np.dtype([(name, "?") for name in TOKEN_KINDS.split()])

# "The state" is the nearest one that has the token, and "the unit" is that state's.
# The order is that of the gate's weights: fit it again after any change.
_NAMES = (
    # The model's own view.
    "log_chance chance is_first first_chance second_chance",
    # The states that have the token.
    "sharp_votes soft_votes best_unit_score score_by_similarity score_by_agreement close_states",
    "order_votes is_recalled similarity similarity_gap log_distance unit_score in_best_unit",
    "agreement longest_agreement log_units unit_share copied_in_unit",
    # The token itself, in the input and in the output so far.
    f"in_input unused_in_input input_run own_run uses {TOKEN_KINDS} after_copy is_start is_stale",
    # The row, whatever the token.
    "nearest_similarity best_score progress log_length context_depth",
    "attention_on_new attention_on_unknown untranslated new_untranslated new_skipped new_share",
    # Whether the source words that the state translates are the input's.
    "linked_present linked_absent linked_absent_minor word_present word_absent next_present",
    "next_absent attention_on_foreign_minor attention_on_foreign same_link absent_and_foreign",
    # The source words that the token keeps company with, among the units.
    "company_present foreign_words company_absent extra_words company_gap no_extra_words units",
    # How much less the model expects the token now than it did in the unit.
    "logit_change close_logit_change",
    # Whether the unit looks like a true translation.
    "fit_among_units fit_in_unit fit_against_row length_ratio copy_share place_in_unit",
    "link_strength link_strength_among_units opening_fit",
    # The unit, before and after the state.
    "unit_said output_in_unit stale_ahead said_ahead trusted_votes",
    # The token's rivals: the model's own choice, and the best-backed candidate.
    "first_votes first_similarity first_agreement best_votes best_similarity best_agreement",
    # The words that the token would begin or go on with, and the input's words that they translate.
    "pull pull_votes pull_gap open_sense absent_sense sense_units sense_consistency sense_is_minor",
    "sense_similarity sense_is_new continues continuation_votes word_so_far state_absent_sense",
    "first_pull best_pull best_open_sense continuations attention_on_held attention_on_done",
    "claimed_open claimed_absent state_claimed_absent sense_certainty best_claimed_open",
)
FEATURE = np.dtype(
    [(name, "f4", (ORDERS,) if name == "order_votes" else ()) for name in " ".join(_NAMES).split()]
)
FEATURES = FEATURE.itemsize // 4
