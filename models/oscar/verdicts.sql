-- One row per document read: whether it is kept, and why not.
{{ config(scope='shard') }}

with judged as (
    select
        documents.doc_id,
        compact([
            documents.failure,
            case when documents.failure is null and bins.doc_id is null then 'no_long_line' end,
            case when not bins.is_mostly_long then 'mostly_short_lines' end,
            case when bins.is_mostly_long and votes.language is null then 'unidentified' end,
            case
                when not votes.is_multilingual and votes.confidence < {{ var('min_document_confidence') }}
                    then 'low_confidence'
            end
        ]) as reasons
    from {{ ref('raw.documents') }} as documents
    left join {{ ref('oscar.bins') }} as bins on documents.doc_id = bins.doc_id
    left join {{ ref('oscar.votes') }} as votes on documents.doc_id = votes.doc_id
)

select
    doc_id,
    len(reasons) = 0 as kept,
    reasons
from judged
