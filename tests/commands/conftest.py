import joblib
import pytest
from sklearn.ensemble import RandomForestClassifier

from tests.support import normal_frame


@pytest.fixture
def work(tmp_path, monkeypatch):
    """A working folder that holds model.joblib, other.joblib and data.csv, whose target is y."""
    rows = normal_frame(120, ["age", "debt, net"]).round(3)
    y = (rows.sum(axis=1) > 0).map({True: "yes", False: "no"})
    for seed, name in enumerate(("model", "other")):
        joblib.dump(RandomForestClassifier(5, random_state=seed).fit(rows, y), tmp_path / f"{name}.joblib")
    rows.assign(y=y).to_csv(tmp_path / "data.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path
