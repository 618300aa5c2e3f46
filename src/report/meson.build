core_sources += files('error_json.c', 'json.c', 'summary_json.c')
