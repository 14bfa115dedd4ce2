"""The GRM beside the mixture, as tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.fitted_model import Calibrated
from personfit.progress import tracked

THETA = np.linspace(-3, 3, 121)


def models_of(fit: ScaleFit) -> dict[str, Calibrated]:
    return {"GRM": fit.grm, "Mixture": fit.mixture}


def fit_table(fit: ScaleFit) -> pd.DataFrame:
    names = {
        "log_likelihood": "log-likelihood",
        "n_parameters": "parameters",
        "aic": "AIC",
        "bic": "BIC",
        "reliability": "reliability",
    }
    return pd.DataFrame(
        {label: {m: getattr(model, key) for m, model in models_of(fit).items()} for key, label in names.items()}
    )


def parameter_table(fit: ScaleFit) -> pd.DataFrame:
    """A row for each item parameter. `shift` is the GRM's estimate less the mixture's."""
    columns = {}
    for name, model in (("GRM", fit.grm), ("Mixture", fit.mixture)):
        for suffix, own in (("", model), (" SE", model.standard_errors)):
            columns[name + suffix] = pd.concat([own.slopes, own.thresholds], axis=1).stack()
    table = pd.DataFrame(columns).dropna(subset="GRM").rename_axis(["item", "parameter"]).reset_index()
    return table.assign(shift=table["GRM"] - table["Mixture"], parameter=table["parameter"].str.replace("_", " "))


def mean_slopes(fit: ScaleFit) -> list[float]:
    """Absolute, under the GRM and under the mixture."""
    return [float(model.slopes.abs().mean()) for model in models_of(fit).values()]


def slope_bias(fit: ScaleFit) -> float:
    """The relative change in the mean slope that comes of ignoring random responders."""
    plain, cleaned = mean_slopes(fit)
    return float(np.divide(plain, cleaned) - 1)


def scale_table(fits: Mapping[str, ScaleFit]) -> pd.DataFrame:
    rows = {}
    for name in tracked(list(fits)):
        fit = fits[name]
        n = int(np.count_nonzero(fits[name].scale.answered))
        rows[name] = {
            "items": len(fit.scale.items),
            "n": n,
            "prevalence": fit.mixture.prevalence,
            **dict(zip(("low", "high"), fit.mixture.prevalence_interval)),
            "flagged": np.count_nonzero(fit.log_odds > 0) / n,
            "slope_bias": slope_bias(fit),
            "bic_gain": fit.grm.bic - fit.mixture.bic,
            "p_value": fit.ratio_test.p_value,
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("scale")


def information_table(models: Mapping[str, Calibrated]) -> pd.DataFrame:
    """Test information along the trait, a column for each model."""
    return pd.DataFrame(
        {name: model.information(THETA) for name, model in models.items()}, pd.Index(THETA, name="theta")
    )


def precision_tables(information: pd.DataFrame) -> dict[str, pd.DataFrame]:
    first, second = information.columns[:2]
    return {
        "Test information": information,
        f"Information ratio, {first} to {second.lower()}": (information[first] / information[second]).to_frame(first),
        "Standard error of the trait": information**-0.5,
        "Reliability": information / (information + 1),
    }


def precision_summary(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """At whole values of the trait."""
    lines = {
        title if table.shape[1] == 1 else f"{title}, {name}": own
        for title, table in tables.items()
        for name, own in table.items()
    }
    return pd.DataFrame(lines).iloc[::20].T.rename(columns=lambda theta: f"trait {theta:+.0f}")


def category_curves(fit: ScaleFit, item: int) -> pd.DataFrame:
    curves = {name: model.items[item : item + 1].curves(THETA)[0][0] for name, model in models_of(fit).items()}
    parts = {
        name: pd.DataFrame(own.T, pd.Index(THETA, name="theta"), list(fit.scale.labels[item]))
        for name, own in curves.items()
    }
    return pd.concat(parts, axis=1)
