-- One row per document of the source: its language and its cleaned text.
{{ config(scope='shard') }}

with named as materialized (
    select
        doc_id,
        url,
        collection,
        text,
        coalesce(language, (predict_language(text, {{ fasttext_model(var('lid_model')) }})).language, 'und') as language
    from {{ sources.with_language(var('source'), false) }}
    where not is_blank(text)
)

select
    doc_id,
    url,
    collection,
    named.language,
    parameters.language as parameters,  -- its row of roots.parameters
    clean_text(text, parameters.longest_word) as text
from named
inner join {{ ref('parameters') }} as parameters
    on parameters.language = if(named.language in (select language from {{ ref('parameters') }}), named.language,
        'default')
