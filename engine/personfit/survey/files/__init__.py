"""Bytes become a Table, whatever program wrote them."""
