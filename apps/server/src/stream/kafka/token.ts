/** The injection token of the KafkaClient. */
export const KAFKA = Symbol('kafka');
