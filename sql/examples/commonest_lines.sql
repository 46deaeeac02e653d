-- The lines that most pages have: menus and notices.
select text, count(distinct doc_id) as documents
from raw.lines
where line_chars > 3
group by text
order by documents desc, text asc
limit 20
