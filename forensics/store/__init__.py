"""What a scan keeps: Parquet tables that pandas and DuckDB read directly."""
