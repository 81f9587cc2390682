import { is } from '@readback/domain';
import type { Projection } from '../projector/projection';
import { textKey } from '../schema/keys';
import { deadlineOf } from './present';

/** Keeps the table by which questions are listed and timed out. */
export const storeQuestions: Projection = async (transaction, { ws, entries }) => {
  const asked: object[] = [];
  const closed: object[] = [];
  for (const entry of entries) {
    const { seq, id, event } = entry;
    if (is(entry, 'question')) {
      const { recipient } = entry.event;
      asked.push({ seq, id, due_at: deadlineOf(entry), recipient_key: recipient && textKey(recipient) });
    } else if (event.type === 'answer' || event.type === 'question_timeout') {
      closed.push({ seq, id: event.question, type: event.type });
    }
  }
  if (asked.length > 0) {
    await transaction.query(
      `insert into questions (ws, seq, id, due_at, recipient_key)
       select $1, * from json_to_recordset($2) given (seq bigint, id text, due_at bigint, recipient_key bigint)`,
      [ws, JSON.stringify(asked)],
    );
  }
  if (closed.length > 0) {
    // Each row is reached by its id, whatever the statistics say.
    await transaction.query(
      `with given as materialized (
         select given.*, q.row from json_to_recordset($2) given (seq bigint, id text, type text),
         lateral (select ctid as row from questions where id = given.id and ws + 0 = $1 offset 0) q
       )
       update questions q set closed_seq = given.seq, closed_by = given.type
       from given where q.ctid = given.row and q.ctid = any(array(select row from given))`,
      [ws, JSON.stringify(closed)],
    );
  }
};
