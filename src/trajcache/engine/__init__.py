"""Record, replay, repair and prove. The engine emits events, and knows no run folder."""
