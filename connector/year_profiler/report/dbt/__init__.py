"""Handing descriptions and tests on to dbt: into a project's own files, or as a file of ours."""
