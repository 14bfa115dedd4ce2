"""The paper's fit of one scale, the classical indices and Bell's analysis."""
