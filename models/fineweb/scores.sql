-- One row per document that reaches the classifier of quality: its label and score.
{{ config(scope='shard', materialized='table' if var('quality_model') else 'view') }}

{{ web.classified('in_language' if var('classify_first') else 'survivors', 'quality_model', 'low_quality') }}
