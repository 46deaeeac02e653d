-- One row per document whose repeated spans are cut: how many words are left.
{{ config(scope='shard') }}

select doc_id, if(is_blank(cut.text), 0, (word_signals(cut.text, '', splitting, 0, '', '')).words) as words
from {{ ref('repeated_texts') }} as cut
inner join (select doc_id, parameters from {{ ref('cleaned') }}) as cleaned using (doc_id)
inner join {{ ref('parameters') }} as parameters on cleaned.parameters = parameters.language
