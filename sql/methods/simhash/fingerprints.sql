-- One row per document that has more than punctuation.
{{ config(scope='shard') }}

with hashed as materialized (
    select
        doc_id,
        {{ sources.scope() }} as scope,
        simhash(text, if({{ sql(var('by_words')) }}, 'roots_words', 'roots_characters'), {{ var('window') }}) as bits
    from {{ sources.usable(var('source')) }}
)

select * from hashed where bits is not null
