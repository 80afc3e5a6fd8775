"""The constants that define the stored numbers. Computing uses them, and the method notes quote them."""

MOST_LEVELS = 20  # of a category that are drawn
LISTED_LEVELS = 100  # and that are in the tables and the checks
IMPORTANCE_VALUES = 100  # up to this many distinct values, each one counts in a feature's importance
TRIAL_VALUES = 1_000  # likewise for the trial of an expectation
TRIAL_PREDICTIONS = 20_000_000  # rows times values, past which a trial takes a sample of the rows
NEARBY = 1 / 160  # of the values tried, by which a real row is moved to either side
STORED_VALUES = 200  # up to this many, a number's curve is stored at each, for later releases
STORED_SHARE, STORED_SPAN = 0.01, 0.02  # else at these steps of its rows, and of its range
BAND = (0.1, 0.9)  # the quantiles of the rows' own curves between which the spread is drawn

MOST_PARTNERS = 3
REAL_ROWS_BEYOND = 0.01  # the share of real rows that have no other within the limit of likeness
# Ties can pull that limit to zero, where a fare a penny off would be unlike; sparse data, to everything.
LIKENESS_BETWEEN = (0.02, 0.25)
MODERATE_FROM, HIGH_FROM = 0.10, 0.30  # the unlikely shares from which dependence is so rated
CLUSTER_FROM = 0.4  # mean association between the two halves of a cluster

GROUP_SLICES = 10
PAIRED_FEATURES = 6  # among which pairs are tested for interaction

CONFIDENCE = 0.95  # of every interval
REGION_GAIN, REGION_SHARE, REGION_GAP = 0.3, 0.1, 0.25  # of the unevenness, of the rows, and of the spread
LEG_FROM = 0.1  # of a curve's range: a smaller reversal is no turn
PAIR_FROM = 0.01  # the H, as a share of the predictions' spread, from which a pair is drawn

SCORE_BANDS, ROWS_IN_BAND = 10, 50  # at most; and the rows that each should have
CHANGE_QUANTILES = (0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99)
LARGE_CHANGE_QUANTILE = 0.99
MOVED_GROUP_SHARE = 0.05  # of the rows, at least, in the group that moves most
STAND_IN_FROM, MOST_STAND_INS = 0.2, 3  # the association from which an input is named as one, and how many
