import numpy as np

from tests.inputs.support import curves, dumped, people, problem_from, problem_of, written
from tests.support import assert_matches_loop, library

glum = library("glum")
X, Y = people()


def test_a_formula_reads_its_own_columns_and_codes(tmp_path):
    model = glum.GeneralizedLinearRegressor(formula="age + city + C(grade)", drop_first=True).fit(X, Y)
    problem = problem_from(dumped(model, tmp_path), written(X.iloc[:, ::-1], tmp_path))
    assert problem.kinds == {"age": "numeric", "city": "categorical", "grade": "categorical"}
    assert_matches_loop(curves(problem), model.predict, X)


def test_an_offset_and_the_link_scale():
    rows, table = ["age", "income"], X.assign(shift=X.grade / 30)
    model = glum.GeneralizedLinearRegressor(family="poisson").fit(X[rows], np.exp(Y), offset=table["shift"])
    found = curves(problem_of(model, table, offset="shift", scale="link"))
    assert_matches_loop(found, lambda d: np.log(model.predict(d[rows], offset=d["shift"])), table)
