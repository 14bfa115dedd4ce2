"""What a table suggests for each setting that nobody stated."""
