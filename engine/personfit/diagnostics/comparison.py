"""Several models of one scale side by side, as tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from personfit.diagnostics.fit import ScaleFit
from personfit.diagnostics.fitted_model import FittedModel, LabelledItems, ScaleItems
from personfit.progress import tracked

THETA = np.linspace(-3, 3, 121)
Models = Mapping[str, ScaleItems]


def models_of(fit: ScaleFit) -> dict[str, FittedModel]:
    """The GRM and the mixture, by name."""
    return {"GRM": fit.grm, "Mixture": fit.mixture}


def fit_table(fit: ScaleFit) -> pd.DataFrame:
    """A row each for the GRM and the mixture: log-likelihood, number of parameters, AIC and BIC."""
    rows = {
        name: (model.log_likelihood, model.n_parameters, model.aic, model.bic) for name, model in models_of(fit).items()
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["log-likelihood", "parameters", "AIC", "BIC"])


def parameter_table(models: Models) -> pd.DataFrame:
    """A row for each item parameter: each model's estimate, and its standard error if it has one.

    `shift` is the GRM's estimate less the mixture's.
    """

    def by_parameter(items: LabelledItems) -> pd.Series:
        return pd.concat([items.slopes, items.thresholds], axis=1).stack()

    columns = {}
    for name, model in models.items():
        columns[name] = by_parameter(model)
        if isinstance(model, FittedModel):
            columns[f"{name} SE"] = by_parameter(model.standard_errors)
    table = pd.DataFrame(columns).dropna(subset="GRM").rename_axis(["item", "parameter"]).reset_index()
    return table.assign(shift=table["GRM"] - table["Mixture"], parameter=table["parameter"].str.replace("_", " "))


def estimates(models: Models, kind: str, intervals: bool = True) -> pd.DataFrame:
    """A row for each model and each of the "slopes", "thresholds" or "loadings".

    `item` is a position, and `margin` is half of the 95% interval, or NaN where there is none.
    """
    parts = []
    for name, model in models.items():
        values = getattr(model, kind).to_numpy().reshape(len(model.items), -1)
        errors = np.full(values.size, np.nan)
        if intervals and kind != "loadings" and isinstance(model, FittedModel):
            errors = getattr(model.standard_errors, kind).to_numpy().ravel()
        items = np.repeat(np.arange(len(values)), values.shape[1])
        parts.append(
            pd.DataFrame({"model": name, "item": items, "value": values.ravel(), "margin": ndtri(0.975) * errors})
        )
    return pd.concat(parts, ignore_index=True).dropna(subset="value")


def slope_bias(fit: ScaleFit) -> float:
    """The relative change in the mean slope that comes of ignoring random responders; NaN if that is unknown."""
    return float(np.divide(fit.grm.mean_slope, fit.mixture.mean_slope) - 1) if fit.identified else np.nan


def scale_table(fits: Mapping[str, ScaleFit]) -> pd.DataFrame:
    """A row for each scale, with the mixture's findings. They are blank where it is not identified."""
    columns = ["items", "n", "prevalence", "low", "high", "flagged", "slope_bias", "bic_gain", "p_value"]
    rows = []
    for fit in tracked(list(fits.values())):
        n = int(np.count_nonzero(fit.scale.answered))
        rows.append({"items": len(fit.scale.items), "n": n} | (_findings(fit, n) if fit.identified else {}))
    return pd.DataFrame(rows, pd.Index(list(fits), name="scale"), columns)


def _findings(fit: ScaleFit, n: int) -> dict[str, float]:
    low, high = fit.mixture.prevalence_interval
    return {
        "prevalence": fit.mixture.prevalence,
        "low": low,
        "high": high,
        "flagged": np.count_nonzero(fit.log_odds > 0) / n,
        "slope_bias": slope_bias(fit),
        "bic_gain": fit.grm.bic - fit.mixture.bic,
        "p_value": fit.ratio_test.p_value,
    }


def information_table(models: Models) -> pd.DataFrame:
    """Test information along the trait, a column for each model."""
    columns = {name: model.information(THETA) for name, model in models.items()}
    return pd.DataFrame(columns, pd.Index(THETA, name="theta"))


def item_information(models: Models, page: slice = slice(None)) -> pd.DataFrame:
    """A row for each model, value of the trait and item, which is a position within the page."""
    parts = {}
    for name, model in models.items():
        by_item = model.item_information(THETA[::4]).iloc[:, page]
        parts[name] = by_item.set_axis(pd.RangeIndex(by_item.shape[1], name="item"), axis=1).stack()
    return pd.concat(parts, names=["model"]).rename("information").reset_index()


def precision_tables(information: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """By title: the information, its ratio to the mixture's, and the standard error and reliability that follow."""
    return {
        "Test information": information,
        "Ratio to the mixture's": information.div(information["Mixture"], axis=0),
        "Standard error of the trait": information**-0.5,
        "Reliability": information / (information + 1),
    }


def precision_summary(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each table and model, at whole values of the trait."""
    lines = pd.DataFrame(
        {f"{title}, {name}": curve for title, table in tables.items() for name, curve in table.items()}
    )
    return lines.iloc[::20].T.rename(columns=lambda theta: f"trait {round(theta)}")


def category_curves(models: Models, item: int, labels: tuple[str, ...]) -> pd.DataFrame:
    """The probability of each of an item's answers along the trait. Columns are (model, answer)."""
    parts = {}
    for name, model in models.items():
        probabilities, _ = model.items[item : item + 1].curves(THETA)
        parts[name] = pd.DataFrame(probabilities[0].T, pd.Index(THETA, name="theta"), list(labels))
    return pd.concat(parts, axis=1)
