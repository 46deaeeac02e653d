-- One row per redacted document: its tokens.
{{ config(scope='shard') }}

select
    doc_id,
    {% if var('tokenizer') %}
    token_count(text, {{ tokenizer(var('tokenizer')) }}) as tokens
    {% else %}
    {{ not_run('token_count', 'no tokenizer was given') }}::integer as tokens
    {% endif %}
from {{ ref('redacted') }}
