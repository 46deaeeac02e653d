-- What trimming cuts from the heads and tails of documents.
select doc_id, line_no, text
from raw.lines
inner join oscar.spans using (doc_id)
where line_no not between first_line_no and last_line_no
order by doc_id, line_no
limit 50
