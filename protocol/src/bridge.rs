//! What a worker and a bridge node exchange.
