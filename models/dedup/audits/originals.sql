-- The document that a duplicate names is kept.
{{ config(scope='corpus') }}

select duplicates.*
from {{ ref('duplicates') }} as duplicates
anti join (select doc_id from {{ ref('verdicts') }} where kept) as kept on duplicates.duplicate_of = kept.doc_id
