-- One row per extracted document: its text after post-scraping, if there is any. It may be left empty.
{% set is_on = var('min_line_letters') or var('drop_repeated_lines') %}
{# Scraping again is quicker than storing. But the kept texts must be stored somewhere, and repairing does that. #}
{{ config(scope='shard', materialized='table' if is_on and not var('repair') else 'view') }}

select
    doc_id,
    url,
    collection,
    {% if is_on %}post_scraped(text, {{ var('min_line_letters') }}, {{ var('drop_repeated_lines') }}) as {% endif %}text
from {{ ref('extracted') }}
