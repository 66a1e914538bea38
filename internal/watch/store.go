package watch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/helm-tidy/helm-tidy/internal/cluster"
	"github.com/helm-tidy/helm-tidy/internal/inventory"
	"github.com/helm-tidy/helm-tidy/internal/track"
)

// The keys of an inventory's ConfigMap.
const (
	versionKey  = "version"
	headerKey   = "release.json"
	contentsKey = "objects.json.gz"
)

// inventoryStore keeps inventories as ConfigMaps, so that an uninstall is not missed while the watcher is down.
type inventoryStore struct {
	configMaps typedcorev1.ConfigMapInterface
}

func newInventoryStore(client *cluster.Client, namespace string) (inventoryStore, error) {
	core, err := typedcorev1.NewForConfig(client.Config())
	if err != nil {
		return inventoryStore{}, err
	}
	return inventoryStore{configMaps: core.ConfigMaps(namespace)}, nil
}

// configMapName has a digest, because names and namespaces joined by dots could be confused, or too long.
func configMapName(h header) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%s", h.Driver, h.StorageNamespace, h.Name, h.Namespace))
	return fmt.Sprintf("inventory-%.12x", digest)
}

func toConfigMap(i *entry) *corev1.ConfigMap {
	head, _ := json.Marshal(i.header) // plain data
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: configMapName(i.header), Labels: map[string]string{track.Inventory: i.StorageNamespace}},
		Data:       map[string]string{versionKey: strconv.Itoa(cmp.Or(i.version, inventory.FormatVersion)), headerKey: string(head)},
		BinaryData: map[string][]byte{contentsKey: i.unpacked().PackForCluster()},
	}
}

func fromConfigMap(stored *corev1.ConfigMap) (*entry, error) {
	version, err := strconv.Atoi(stored.Data[versionKey])
	if version > inventory.FormatVersion {
		return nil, fmt.Errorf("it has format version %d, and this watcher reads up to %d", version, inventory.FormatVersion)
	} else if err != nil || version < 1 {
		return nil, errors.New("it is corrupt: it has no format version")
	}
	var head header
	if err := json.Unmarshal([]byte(stored.Data[headerKey]), &head); err != nil {
		return nil, fmt.Errorf("it is corrupt: %s: %w", headerKey, err)
	}
	if configMapName(head) != stored.Name || head.StorageNamespace != stored.Labels[track.Inventory] || driverKinds[head.Driver] == "" {
		return nil, errors.New("it is corrupt: its name or label is not that of the release inside")
	}
	listed, err := checkPacked(head, version, stored.BinaryData[contentsKey])
	if err != nil {
		return nil, fmt.Errorf("it is corrupt: %s: %w", contentsKey, err)
	}
	return &entry{header: head, contents: listed}, nil
}

// loaded is a stored inventory, or why it cannot be used.
type loaded struct {
	name  string
	entry *entry
	err   error
}

// load returns the inventories of the releases whose records are in the namespace. "" is all.
func (s inventoryStore) load(ctx context.Context, namespace string) ([]loaded, error) {
	options := metav1.ListOptions{LabelSelector: track.Inventory, Limit: 200}
	if namespace != "" {
		options.LabelSelector += "=" + namespace
	}
	return cluster.Pages(ctx, options, func(ctx context.Context, options metav1.ListOptions) (page []loaded, next string, err error) {
		list, err := s.configMaps.List(ctx, options)
		if err != nil {
			return nil, "", err
		}
		for i := range list.Items {
			found, err := fromConfigMap(&list.Items[i])
			page = append(page, loaded{list.Items[i].Name, found, err})
		}
		return page, list.Continue, nil
	})
}

// put has no precondition. An inventory follows from the records, so two watchers write the same.
func (s inventoryStore) put(ctx context.Context, i *entry, likelyExists bool) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	stored := toConfigMap(i)
	update := func() error { _, err := s.configMaps.Update(ctx, stored, metav1.UpdateOptions{}); return err }
	if likelyExists {
		if err := update(); !apierrors.IsNotFound(err) {
			return describe("storing", i, err)
		}
	}
	_, err := s.configMaps.Create(ctx, stored, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		err = update()
	}
	return describe("storing", i, err)
}

func (s inventoryStore) remove(ctx context.Context, i *entry) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.RequestTimeout)
	defer cancel()
	if err := s.configMaps.Delete(ctx, configMapName(i.header), metav1.DeleteOptions{}); !apierrors.IsNotFound(err) {
		return describe("removing", i, err)
	}
	return nil
}

func describe(doing string, i *entry, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s the inventory of %s: %w", doing, i.id, err)
}
