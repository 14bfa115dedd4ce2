"""Results become Plotly or Altair figures."""
