-- One row per document and passage that overlap: the longest run of words that they share.
{{ config(scope='shard') }}

with hashed as (
    select doc_id, shingle_hashes(text, 'plain', {{ var('min_words') }}) as hashes
    from {{ sources.usable(var('source')) }}
),

hits as (
    select own.doc_id, theirs.passage_id, theirs.passage_words, theirs.word_no, own.word_no - theirs.word_no as shift
    from (select doc_id, generate_subscripts(hashes, 1) as word_no, unnest(hashes) as hash from hashed) as own
    inner join {{ ref('shingles') }} as theirs using (hash)
),

-- Hits that follow on each other in both texts have the same shift, and the same gap to their rank.
runs as (
    select doc_id, passage_id, passage_words, min(word_no) as first_word, count(*) + {{ var('min_words') }} - 1 as words
    from (
        select *, word_no - row_number() over (partition by doc_id, passage_id, shift order by word_no) as gap
        from hits
    )
    group by doc_id, passage_id, passage_words, shift, gap
),

longest as (
    select * from runs
    where words >= least({{ var('overlap_words') }}, passage_words)
    qualify row_number() over (partition by doc_id, passage_id order by words desc, first_word asc) = 1
)

select
    doc_id,
    benchmark,
    item_no,
    field,
    words,
    word_span(passage, 'plain', first_word, words) as shared_words  -- as the benchmark writes them
from longest
inner join {{ ref('passages') }} using (passage_id)
