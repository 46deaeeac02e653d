-- Lines in another language than their document's.
select kept.language as document_language, own.language, lines.text
from oscar.line_languages as own
inner join oscar.kept as kept using (doc_id)
inner join raw.lines as lines using (doc_id, line_no)
where own.language != kept.language
order by doc_id, line_no
limit 50
