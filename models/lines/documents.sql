-- One row per kept document, without its repeated lines.
{{ config(scope='shard', materialized='view') }}

{{ sources.documents_after_cutting('repeated_texts') }}
