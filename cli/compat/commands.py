"""Rows for the table of old names: imports, suggestions and the web page."""

MODULES = {
    "flows.imports.documents": "flows.imports.json_file",
    "flows.imports.front": "flows.imports.front_matter",
    "flows.imports.own": "flows.imports.ox_export",
}
NAMES: dict[str, str] = {}
