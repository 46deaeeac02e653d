-- One row per redacted document: the classifier's variety of the language, or null without one.
{{ config(scope='shard', materialized='table' if var('variety_model') else 'view') }}

select
    doc_id,
    {% if var('variety_model') %}
    (predict_language(text, {{ fasttext_model(var('variety_model'), var('variety')) }})).label as variety
    {% elif var('variety') %}
    {{ not_run('variety', 'no classifier was given (variety_model)') }}::varchar as variety
    {% else %}
    null::varchar as variety
    {% endif %}
from {{ ref('redacted') }}
