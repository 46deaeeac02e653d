-- One row per document read: whether it is kept, and why not.
{{ config(scope='shard') }}

with repeats as (
    {% if var('deduplicate') %}
    select
        doc_id,
        if(signals.chars <= {{ var('repeated_min_document_chars') }}, near.duplicate_of, null) as duplicate_of,
        remainders.words as words_left,
        coalesce(own.min_word_count, usual.min_word_count) as min_word_count
    from {{ ref('signals') }} as signals
    left join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) as near using (doc_id)
    left join {{ ref('remainders') }} as remainders using (doc_id)
    left join {{ ref('cutoffs') }} as own on signals.language = own.language
    left join {{ ref('cutoffs') }} as usual on usual.language = 'default'
    {% else %}
    select null::bigint as doc_id, null::bigint as duplicate_of, 0 as words_left, 0 as min_word_count
    {% endif %}
),

judged as (
    select
        doc_id,
        earlier.reasons || coalesce(filtered.reasons, if(len(earlier.reasons) = 0, ['no_text'], [])) || failed_rules([
            -- It is the first of its near-duplicates, or is long enough to have its repeats cut out instead.
            drop_if('near_duplicate', {{ var('deduplicate') }} and duplicate_of is not null),
            -- What is left once repeated spans are cut still has enough words for a document.
            drop_if('only_repeated_substrings', {{ var('deduplicate') }}
                and duplicate_of is null and words_left < greatest(min_word_count, 1))
        ]) as reasons,
        filtered.not_run,
        duplicate_of
    from {{ sources.reasons_so_far(var('source')) }} as earlier
    left join {{ ref('filtered') }} as filtered using (doc_id)
    left join repeats using (doc_id)
)

select
    doc_id,
    len(reasons) = 0 as kept,
    reasons,
    not_run,  -- the filters that lacked a list, a model or a cutoff for its language
    duplicate_of
from judged
