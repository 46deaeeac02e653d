-- One row per run of words in a passage.
{{ config(scope='corpus') }}

with hashed as (
    select passage_id, shingle_hashes(passage, 'plain', {{ var('min_words') }}) as hashes
    from {{ ref('passages') }}
)

select
    passage_id,
    len(hashes) + {{ var('min_words') }} - 1 as passage_words,
    generate_subscripts(hashes, 1) as word_no,
    unnest(hashes) as hash
from hashed
