-- One row per redacted document: its tokens, and the classifier's view of it.
{{ config(scope='shard') }}

with scored as materialized (
    select
        doc_id,
        {% if var('tokenizer') %}
        token_count(text, {{ tokenizer(var('tokenizer')) }}) as tokens,
        {% else %}
        {{ not_run('token_count', 'no tokenizer was given') }}::integer as tokens,
        {% endif %}
        {% if var('quality_model') %}
        predict_language(text, {{ fasttext_model(var('quality_model')) }}) as quality
        {% else %}
        { label: {{ not_run('low_quality', 'no classifier was given (quality_model)') }}::varchar,
            probability: null::float } as quality
        {% endif %}
    from {{ ref('redacted') }}
)

select doc_id, tokens, quality.label as quality_label, quality.probability as quality_score
from scored
