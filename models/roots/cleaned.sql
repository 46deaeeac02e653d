-- One row per document of the source: its language and its cleaned text.
{{ config(scope='shard') }}

with named as (
    select
        doc_id,
        url,
        collection,
        text,
        coalesce(language, (predict_language(text, {{ fasttext_model(var('lid_model')) }})).language, 'und') as language
    from {{ sources.with_language(consent.to_measure(var('source')), false) }}
    where not is_blank(text)
),

-- A join on more than equal columns would copy a text for each language.
cleaned as (
    select
        named.* replace (clean_text(text, coalesce(own.longest_word, usual.longest_word)) as text),
        coalesce(own.language, 'default') as parameters
    from named
    left join {{ ref('parameters') }} as own on named.language = own.language
    left join {{ ref('parameters') }} as usual on usual.language = 'default'
)

select
    doc_id,
    url,
    collection,
    language,
    parameters,  -- its row of roots.parameters
    text,
    if(has_controls(text), without_controls(text), null) as printable_text  -- null if the same
from cleaned
