-- One row per kept document: all that is known of it except its text, which stays in raw.records.
{{ config(scope='shard', unique='doc_id', not_null=['language', 'confidence']) }}

with identifications as (
    select
        doc_id,
        list(struct_pack(line_no, language, probability)) as line_languages
    from {{ ref('oscar.line_languages') }}
    group by doc_id
)

select
    doc_id,
    votes.language,
    votes.label,
    votes.confidence,
    annotations.annotations,
    shapes.bytes,
    shapes.words,
    spans.first_line_no,
    spans.last_line_no,
    identifications.line_languages  -- in no particular order
from identifications
inner join {{ ref('oscar.verdicts') }} as verdicts using (doc_id)
inner join {{ ref('oscar.spans') }} as spans using (doc_id)
inner join {{ ref('oscar.votes') }} as votes using (doc_id)
inner join {{ ref('oscar.shapes') }} as shapes using (doc_id)
inner join {{ ref('oscar.annotations') }} as annotations using (doc_id)
where verdicts.kept
