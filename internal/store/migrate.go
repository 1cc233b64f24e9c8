package store

import (
	"context"
	"database/sql/driver"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"slices"

	"modernc.org/sqlite"

	"ragauge.dev/ragauge/internal/metric"
)

// migrations run in name order; the store's version is the number that it has had. A released one is never edited.
//
//go:embed migrations/*.sql
var migrations embed.FS

func init() { sqlite.MustRegisterDeterministicScalarFunction("pack_scores", 1, packFormat1Scores) }

// packFormat1Scores reads a state, a pair and a value for each score.
func packFormat1Scores(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	old, _ := args[0].([]byte)
	var scores []metric.Score
	for one := range slices.Chunk(old, 1+4+8) {
		scores = append(scores, metric.Score{
			State: metric.State(one[0]), Pair: binary.LittleEndian.Uint32(one[1:]), Value: math.Float64frombits(binary.LittleEndian.Uint64(one[5:])),
		})
	}
	return metric.Pack(scores...).Bytes(), nil
}

func migrationFiles() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // fails only on a malformed pattern
	return names
}

func checkVersion(version int) error {
	if known := len(migrationFiles()); version > known {
		return fmt.Errorf("it has format %d, from a newer Ragauge; this one reads up to %d and has left it untouched: upgrade Ragauge", version, known)
	}
	return nil
}

func (s *Store) migrate(ctx context.Context) error {
	names := migrationFiles()
	var version int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if err := checkVersion(version); err != nil {
		return err
	}
	if err := s.writer.alone(ctx, "PRAGMA journal_mode = WAL"); err != nil || version == len(names) {
		return err
	}
	return s.writer.write(ctx, func(t *tx) error {
		// Another process may have migrated since the first look.
		if err := t.row("PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		for ; version < len(names); version++ {
			script, err := migrations.ReadFile(names[version])
			if err != nil {
				return err
			}
			if _, err := t.conn.ExecContext(context.Background(), fmt.Sprintf("%s; PRAGMA user_version = %d", script, version+1)); err != nil {
				return fmt.Errorf("%s: %w", names[version], err)
			}
		}
		return nil
	})
}
